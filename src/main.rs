//! The `firmcov` command.

fn main() -> std::process::ExitCode {
    firmcov::cli::main()
}
