//! All that depends on the operating system. Today that is always a Unix.

#[cfg(not(unix))]
compile_error!("firmcov runs on Linux and other Unix systems only; on Windows, use WSL");

mod files;
mod groups;
mod limits;
mod pipes;
mod shell;
mod signals;

pub(crate) use files::{
    FileStamp, free_room, is_executable, is_same_file, link_count, make_link, open_to_owner,
    os_str_of,
};
pub(crate) use groups::{ProcessGroup, end_all_groups};
pub(crate) use limits::{address_space_limit, physical_memory};
pub(crate) use pipes::{create_named_pipe, wait_until_readable};
pub(crate) use shell::{script_shell, write_script};
pub(crate) use signals::on_termination;
