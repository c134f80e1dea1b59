use crate::support::{Folder, cells, row};

#[test]
fn wrappers_are_folded_for_people_and_listed_for_programs() {
    let folder = Folder::new();
    let frames = &folder.json("frames @frames/wamr-jit.log")["frames"];
    assert_eq!(frames.as_array().unwrap().len(), 15);
    assert_eq!(row(frames, "symbol", "aot_func#0_wrapper")["bytes"], 0);
    assert!(frames[0]["thread"].as_str().unwrap().starts_with("7F"));
    folder.run("frames @frames/wamr-jit.log").prints("11 functions and 4 wrappers").prints("    aot_func#0_wrapper");
}

#[test]
fn the_histogram_counts_every_frame_once() {
    let bins = cells(&Folder::new().json("frames @frames/clang.su --view histogram")["histogram"], "from to count");
    assert_eq!(
        bins,
        ["1 15 2", "16 31 0", "32 63 2", "64 127 3", "128 255 4", "256 511 5", "512 1023 1", "1024 2047 1"]
    );
}
