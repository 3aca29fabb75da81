"""The system calls that a student's code may make.

bubblewrap hides the machine. This filter also keeps a run from starting processes, or from
reaching the fork server that it was forked from and that later students will be forked from.
"""

import contextlib
import errno
import tempfile

from helpers.execution import ServerStartError

ALLOWED_SYSCALLS = """
    read readv pread64 write writev pwrite64 open openat close lseek dup dup2 dup3 fcntl ioctl
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    fsync fdatasync sendfile pipe pipe2 poll ppoll select pselect6 socketpair getsockname
    recvfrom sendto epoll_create1 epoll_ctl epoll_wait epoll_pwait
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause exit exit_group
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    setitimer getitimer
    getrandom getpid getppid gettid getuid geteuid getgid getegid getrlimit uname sysinfo umask
"""
# These succeed without effect. Otherwise they could store data in the metadata of /dev/null or of
# the working directory, which outlive a run.
IGNORED_SYSCALLS = "chmod fchmod fchmodat fchown utimensat flock"
CLONE_THREAD = 0x10000  # from sched.h
CURRENT_PROCESS_ID = 0
BINARY_TREE_OPTIMIZATION = 2  # each kernel loads a tree faster than a list


def compile_filter() -> bytes:
    """Return the seccomp filter as a BPF program, or raise ServerStartError without libseccomp."""
    try:
        # It loads libseccomp, which only Linux has.
        import pyseccomp as seccomp
    except RuntimeError:
        raise ServerStartError("libseccomp is not installed.") from None

    syscall_filter = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with contextlib.suppress(OSError):  # before libseccomp 2.5
        syscall_filter.set_attr(seccomp.Attr.CTL_OPTIMIZE, BINARY_TREE_OPTIMIZATION)
    for name in ALLOWED_SYSCALLS.split():
        syscall_filter.add_rule(seccomp.ALLOW, name)
    for name in IGNORED_SYSCALLS.split():
        syscall_filter.add_rule(seccomp.ERRNO(0), name)
    is_thread_clone = seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD)
    syscall_filter.add_rule(seccomp.ALLOW, "clone", is_thread_clone)
    # A filter cannot inspect the flags of clone3. On ENOSYS, libc falls back to clone.
    syscall_filter.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    syscall_filter.add_rule(
        seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, CURRENT_PROCESS_ID)
    )
    with tempfile.TemporaryFile() as file:
        syscall_filter.export_bpf(file)
        file.seek(0)
        return file.read()
