fn main() -> std::process::ExitCode {
    passlens::run(std::env::args_os())
}
