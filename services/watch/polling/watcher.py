"""The watcher's three steps, joined by their board."""

from edgeproof.services.runtime.project import Project
from edgeproof.services.watch.polling.arrivals import NewChunks
from edgeproof.services.watch.polling.board import Board
from edgeproof.services.watch.polling.new_edges import NewEdges
from edgeproof.services.watch.polling.sweeps import Sweeps


class Watcher:
    """The steps to repeat, each in one thread of its own. Any thread may ask for `look_age`."""

    def __init__(self, project: Project) -> None:
        board = Board()
        self.tick = NewEdges(project, board).tick
        self.follow_chunks = NewChunks(project, board).follow
        self.sweep = Sweeps(project, board).sweep
        self.look_age = board.look_age
