"""A distant node, as SSH's ProxyCommand: `relay.py HOST PORT MILLISECONDS` adds that much to each round trip."""

import os
import queue
import socket
import sys
import threading
import time


def carry(read, write, delay):
    """Bytes that are under way hold up no later ones, as on a long line."""
    line = queue.SimpleQueue()

    def take():
        while data := read(2**16):
            line.put((time.monotonic() + delay, data))
        line.put(None)

    threading.Thread(target=take, daemon=True).start()
    for due, data in iter(line.get, None):
        time.sleep(max(0, due - time.monotonic()))
        write(data)


def main(host, port, milliseconds):
    delay = float(milliseconds) / 2000
    with socket.create_connection((host, int(port))) as node:
        node.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def outwards():
            carry(lambda size: os.read(0, size), node.sendall, delay)
            node.shutdown(socket.SHUT_WR)

        def show(data):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

        threading.Thread(target=outwards, daemon=True).start()
        carry(node.recv, show, delay)


if __name__ == "__main__":
    main(*sys.argv[1:])
