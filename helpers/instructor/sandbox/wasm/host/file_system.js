// The guest's in-memory file system: read-only libraries, and a writable working directory.

const WORKING_DIRECTORY = "/scratch";
const MAX_DISK_BYTES = 64 * 2 ** 20;
const MAX_FILE_BYTES = 16 * 2 ** 20;
const ENTRY_BYTES = 4096;
const [EFBIG, ENOSPC] = [22, 51]; // Emscripten's errno values
const [S_IFDIR, S_IFREG] = [0o040000, 0o100000];
const [READ_ONLY, READ_WRITE] = [0o555, 0o666];

const viewMemory = (memory, start, size) => new Uint8Array(memory.buffer, start, size);

export class MemoryFileSystem {
  usedDiskBytes = 0; // in the working directory

  /** Mount `files`, which maps paths to content. The content is shared, not copied. */
  constructor({ FS, MEMFS }, files) {
    Object.assign(this, { FS, MEMFS });
    FS.root = null; // discard Emscripten's default root, which has a terminal
    FS.mount(MEMFS, {}, "/");
    FS.mkdir(WORKING_DIRECTORY);
    for (const [path, content] of files) {
      Object.assign(this.addFile(path), { contents: content, usedBytes: content.length });
    }
    FS.mkdir("/dev");
    this.addDevice("/dev/null", { read: () => 0, write: (_stream, _memory, _start, size) => size });
    this.addDevice("/dev/grader", {
      read: (_stream, memory, start, size) => this.channel.read(viewMemory(memory, start, size)),
      write: (_stream, memory, start, size) => this.channel.write(viewMemory(memory, start, size)),
    });
    this.makeReadOnly(FS.root);
    this.enforceQuota();
    this.firstFreeInode = FS.nextInode;
    FS.mount(MEMFS, {}, WORKING_DIRECTORY);
  }

  /** Close every file, empty the working directory, and connect /dev/grader to `channel`. */
  reset(channel) {
    const { FS } = this;
    Object.assign(FS, { streams: [], nextInode: this.firstFreeInode, currentPath: "/" });
    Object.assign(this, { channel, usedDiskBytes: 0 });
    FS.unmount(WORKING_DIRECTORY);
    FS.mount(this.MEMFS, {}, WORKING_DIRECTORY);
    FS.chdir(WORKING_DIRECTORY);
    for (const mode of ["r", "w", "w"]) FS.open("/dev/null", mode); // the standard streams
  }

  /** Create and return the node for `path`. Emscripten's path API is several times slower. */
  addFile(path) {
    const names = path.split("/").slice(1);
    let directory = this.FS.root;
    for (const name of names.slice(0, -1)) {
      directory = directory.contents[name] ??
        this.MEMFS.createNode(directory, name, S_IFDIR | READ_ONLY, 0);
    }
    return this.MEMFS.createNode(directory, names.at(-1), S_IFREG | READ_ONLY, 0);
  }

  addDevice(path, operations) {
    const deviceId = this.FS.makedev(this.FS.nextInode, 0);
    this.FS.registerDevice(deviceId, operations);
    this.FS.mkdev(path, READ_WRITE, deviceId);
  }

  /** Remove every write operation from the tree at `node`, since permissions can be changed. */
  makeReadOnly(node) {
    const { getattr, lookup, readdir } = node.node_ops;
    node.node_ops = { getattr, lookup, readdir };
    if (this.FS.isChrdev(node.mode)) return;
    const { read, llseek, mmap } = node.stream_ops;
    node.stream_ops = { read, llseek, mmap };
    node.mode = (node.mode & ~0o777) | READ_ONLY;
    if (!this.FS.isDir(node.mode)) return;
    for (const child of Object.values(node.contents)) this.makeReadOnly(child);
  }

  enforceQuota() {
    const { dir, file } = this.MEMFS.ops_table;
    const withCheck = (operation, check) => (...args) => {
      check(...args);
      return operation(...args);
    };
    dir.node.mknod = withCheck(dir.node.mknod, (_directory, name) => this.reserveEntry(name));
    dir.node.rename = withCheck(dir.node.rename, (_node, _directory, name) => {
      this.reserveEntry(name);
    });
    file.node.setattr = withCheck(file.node.setattr, (node, { size }) => {
      this.reserveFileSize(node, size ?? node.usedBytes);
    });
    file.stream.write = withCheck(file.stream.write, ({ node }, _heap, _start, size, position) => {
      this.reserveFileSize(node, Math.max(node.usedBytes, position + size));
    });
    delete file.stream.msync; // it would bypass the quota
  }

  reserveEntry(name) {
    this.reserveBytes(ENTRY_BYTES + name.length);
  }

  reserveFileSize(node, size) {
    if (!(size <= MAX_FILE_BYTES)) throw new this.FS.ErrnoError(EFBIG);
    this.reserveBytes(size - node.usedBytes);
  }

  reserveBytes(bytes) {
    if (this.usedDiskBytes + bytes > MAX_DISK_BYTES) throw new this.FS.ErrnoError(ENOSPC);
    this.usedDiskBytes += bytes;
  }
}
