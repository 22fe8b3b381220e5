"""Lists the modules that a program imports, or imports them once and then forks for each run.

Each child goes on with Python's own start-up. So it runs a script, -m or -c just as a fresh process would, and its
tracebacks have no frame of this file.
"""

import atexit
import builtins
import os
import sys

# A program may put mocks in the place of these.
from os import close as close_file
from os import open as open_file
from os import write as write_file

# Holds the private folders of the runs.
HOME = os.path.dirname(os.path.dirname(__file__))
# The socket to xmlmin.
CONTROL = 3


def start(task: str) -> None:
    """The task has a line each for what to do, the file with the list, and the name of the document."""
    action, list_path, document = task.split("\n", 2)
    if action == "list":
        lister = Lister(list_path, document)
        sys.addaudithook(lister.hear)
        atexit.register(lister.write_imported)
    else:
        try:
            serve(list_path)
        except BaseException:  # noqa: BLE001
            # The program must not run now. xmlmin sees the socket close, and starts fresh processes.
            os._exit(1)


def import_hooks() -> list[object]:
    """What comes before Python's own way to find a module. Many libraries add a finder after it, which is harmless."""
    names = [getattr(finder, "__name__", "") for finder in sys.meta_path]
    count = names.index("PathFinder") if "PathFinder" in names else len(names)
    return [builtins.__import__, *sys.path_hooks, *sys.meta_path[:count]]


class Lister:
    """Notes the name of each module that is imported, with the search path and the variables that were set."""

    def __init__(self, list_path: str, document: str) -> None:
        self.list_path, self.document = list_path, document
        self.environ, self.first_variables = os.environ, dict(os.environ)
        self.sought: dict[str, str] = {}
        self.is_on = True
        self.first_hooks = import_hooks()

    def note(self, name: str) -> None:
        self.write_imported()
        # A hook of the program's own may change a module as it is imported, and would not see one that came earlier.
        self.is_on = self.is_on and import_hooks() == self.first_hooks
        if self.is_on:
            variables = {key: value for key, value in self.environ.items() if self.first_variables.get(key) != value}
            self.sought[name] = ascii((name, [it for it in sys.path if isinstance(it, str)], variables))

    def hear(self, event: str, arguments: tuple[object, ...]) -> None:
        if event == "import":
            self.note(str(arguments[0]))
        elif event == "exec":
            self.write_imported()
        elif event == "open" and str(arguments[0]).endswith(self.document):
            # What is imported from here on may depend on the document.
            self.is_on = False

    def write_imported(self) -> None:
        """Writes as the run goes on, since it may crash. A module that was only looked for is left out."""
        sought, self.sought = self.sought, {}
        for line in [line for name, line in sought.items() if name in sys.modules]:
            try:
                file = open_file(self.list_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
                write_file(file, f"{line}\n".encode())
                close_file(file)
            except OSError:
                self.is_on = False


def import_listed(list_path: str) -> None:
    own_path = list(sys.path)
    with open(list_path, encoding="ascii") as file:
        lines = file.readlines()
    for name, path, variables in map(eval, lines):
        if name in sys.modules:
            continue
        before = dict(os.environ)
        sys.path[:] = path
        os.environ.update(variables)
        try:
            __import__(name)
        except BaseException:  # noqa: BLE001
            # Each run then tries it, as a fresh process would.
            sys.path[:] = path
        own_path += [it for it in sys.path if it not in path and it not in own_path]
        # The program sets its variables again in each run.
        for key in [key for key, value in variables.items() if os.environ.get(key) == value]:
            del os.environ[key]
            os.environ.update({key: before[key]} if key in before else {})
    sys.path[:] = own_path


class Watcher:
    """Notes the paths in the private folder that modules read or make."""

    def __init__(self) -> None:
        self.folder = os.getcwd()
        self.read: set[str] = set()
        self.made: set[str] = set()
        self.is_on = True

    def hear(self, event: str, arguments: tuple[object, ...]) -> None:
        if self.is_on and event in ("open", "os.mkdir") and isinstance(arguments[0], (str, bytes, os.PathLike)):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            is_module = "__pycache__" in path or path.endswith(".py")
            if path.startswith(HOME) and not is_module and not os.path.isdir(path):
                flags = arguments[2] if isinstance(arguments[2], int) else 0
                is_written = event == "os.mkdir" or flags & (os.O_WRONLY | os.O_RDWR)
                (self.made if is_written else self.read).add(path)

    def finish(self) -> None:
        """Fails if a module has read a file of the case, which is empty now, or has left what no run would find."""
        self.is_on = False
        has_read_case = any(os.path.isfile(path) and os.path.getsize(path) == 0 for path in self.read)
        if has_read_case or any(map(os.path.exists, self.made)) or os.getcwd() != self.folder:
            raise OSError("a module depends on the run's folder")


def open_files() -> set[int]:
    # One of the names is that of the listing itself, which is closed again.
    return {int(name) for name in os.listdir("/proc/self/fd") if os.path.lexists(f"/proc/self/fd/{name}")}


def position_in(descriptor: int) -> int:
    """Fails if runs could write to the file, or take data from each other through it."""
    if os.lstat(f"/proc/self/fd/{descriptor}").st_mode & 0o200:
        raise OSError("a module has a file open for writing")
    return os.lseek(descriptor, 0, os.SEEK_CUR)


def serve(list_path: str) -> None:
    """Returns only in a child, once for each run."""
    import _socket
    import ctypes
    import gc

    libc = ctypes.CDLL(None)
    os.set_inheritable(CONTROL, False)
    control = _socket.socket(fileno=CONTROL)
    inherited, watcher = open_files(), Watcher()
    sys.addaudithook(watcher.hear)
    import_listed(list_path)
    watcher.finish()
    positions = {descriptor: position_in(descriptor) for descriptor in open_files() - inherited}
    # Some native libraries end their threads before a fork, and start them again when needed. Only the others count.
    first_child = os.fork()
    if first_child == 0:
        os._exit(0)
    os.waitpid(first_child, 0)
    with open("/proc/self/maps", "rb") as maps:
        if len(os.listdir("/proc/self/task")) > 1 or b" rw-s " in maps.read():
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
