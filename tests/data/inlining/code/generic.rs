#![no_std]

#[inline(never)]
fn twice<T: Copy>(port: &mut T, value: T) {
    unsafe {
        core::ptr::write_volatile(port, value);
        core::ptr::write_volatile(port, value);
    }
}

#[unsafe(no_mangle)]
pub fn to_both(byte: &mut u8, word: &mut u64, value: u64) {
    twice(byte, value as u8);
    twice(word, value);
}
