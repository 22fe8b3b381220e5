"""Lists the modules that a program imports, or imports them once and then forks for each run.

Each child goes on with Python's own start-up. So it runs a script, -m or -c just as a fresh process would, and its
tracebacks have no frame of this file.
"""

import atexit
import marshal
import os
import sys

LIST = os.path.join(os.path.dirname(__file__), "imports")
# The socket to xmlmin.
CONTROL = 3


def start(task: str) -> None:
    if task == "list":
        lister = Lister()
        sys.meta_path.insert(0, lister)
        sys.addaudithook(lambda event, _: lister.write_imported() if event == "exec" else None)
        atexit.register(lister.write_imported)
    else:
        try:
            serve()
        except BaseException:  # noqa: BLE001
            # The program must not run now. xmlmin sees the socket close, and starts fresh processes.
            os._exit(1)


class Lister:
    """A finder of modules that finds none. It notes each name, with the places that were searched for it."""

    def __init__(self) -> None:
        self.folder, self.environment = os.getcwd(), dict(os.environ)
        self.sought: dict[str, list[tuple[bool, str]]] = {}

    def find_spec(self, name: str, *_: object) -> None:
        self.write_imported()
        # A module may read a variable that the program has set, and must then be imported after that.
        if os.environ == self.environment:
            # Each worker has a folder of its own, so places are given from there.
            self.sought[name] = [
                (True, os.path.relpath(it, self.folder)) if os.path.isabs(it) else (False, it) for it in sys.path
            ]

    def write_imported(self) -> None:
        """Writes as the run goes on, since it may crash. A module that was only looked for is left out."""
        sought, self.sought = self.sought, {}
        try:
            with open(LIST, "ab") as file:
                for name in sought.keys() & sys.modules.keys():
                    marshal.dump((name, sought[name]), file)
        except (OSError, ValueError):
            pass


def import_listed() -> None:
    own_path, folder = list(sys.path), os.getcwd()
    with open(LIST, "rb") as file:
        while file.peek():
            name, places = marshal.load(file)
            if name in sys.modules:
                continue
            path = [os.path.normpath(os.path.join(folder, it)) if is_whole else it for is_whole, it in places]
            sys.path[:] = path
            try:
                __import__(name)
            except BaseException:  # noqa: BLE001, S112
                # The documents are empty now. A module that needs one is imported by each run.
                continue
            own_path += [it for it in sys.path if it not in path and it not in own_path]
    sys.path[:] = own_path


def open_files() -> set[int]:
    # One of the names is that of the listing itself, which is closed again.
    return {int(name) for name in os.listdir("/proc/self/fd") if os.path.lexists(f"/proc/self/fd/{name}")}


def position_in(descriptor: int) -> int:
    """Fails if runs could write to the file, or take data from each other through it."""
    if os.lstat(f"/proc/self/fd/{descriptor}").st_mode & 0o200:
        raise OSError("a module has a file open for writing")
    return os.lseek(descriptor, 0, os.SEEK_CUR)


def serve() -> None:
    """Returns only in a child, once for each run."""
    import _socket
    import _thread
    import ctypes
    import gc

    libc = ctypes.CDLL(None)
    os.set_inheritable(CONTROL, False)
    control = _socket.socket(fileno=CONTROL)
    inherited = open_files()
    import_listed()
    positions = {descriptor: position_in(descriptor) for descriptor in open_files() - inherited}
    with open("/proc/self/maps", "rb") as maps:
        if _thread._count() or b" rw-s " in maps.read():
            raise OSError("a module has a thread, or memory that its children would share")

    def enter(namespace: int, kind: str) -> bool:
        is_other = os.fstat(namespace).st_ino != os.stat(f"/proc/self/ns/{kind}").st_ino
        if is_other and libc.setns(namespace, 0) != 0:
            raise OSError("the sandbox cannot be entered")
        return is_other

    sys.stdout.flush()
    sys.stderr.flush()
    # Each child would otherwise copy all pages as it collects its garbage.
    gc.freeze()
    control.send(b"0\n")
    while True:
        message, [(_, _, packed)], _, _ = control.recvmsg(1 << 16, 256)
        *streams, users, mounts, _ = received = memoryview(packed).cast("i").tolist()
        child = os.fork()
        if child == 0:
            break
        control.send(b"%d\n" % os.waitpid(child, 0)[1])
        for descriptor in received:
            os.close(descriptor)

    try:
        group, folder, variable, value = message.split(b"\0")
        os.setpgid(0, int(group))
        has_gained_rights = enter(users, "user")
        enter(mounts, "mnt")
        if has_gained_rights and os.geteuid() != 0:
            # A fresh process loses these as its program starts. The number is the version of the structures.
            libc.capset((ctypes.c_uint32 * 2)(0x20080522), (ctypes.c_uint32 * 6)())
        os.chdir(folder)
        os.environb[variable] = value
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for descriptor, position in positions.items():
            os.lseek(descriptor, position, os.SEEK_SET)
    except BaseException:
        control.send(b"no run\n")
        raise
    control.close()
    for descriptor in received:
        os.close(descriptor)
