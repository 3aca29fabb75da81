"""The code that runs inside the WebAssembly sandbox, where it is the package `guest`."""
