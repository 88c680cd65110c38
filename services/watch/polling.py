"""Noticing changes to watched edges, by polling: Neo4j Community has no change feed.

Three threads do it. `NewEdges` finds new edges quickly at any size of graph, `NewChunks` finds new text, and `Sweeps`
finds all other changes. Each owns its state, and they share only a `Board`. None reads an edge while nothing has been
written to the databases.
"""

from edgeproof.services.runtime.project import Project
from edgeproof.services.watch.arrivals import NewChunks
from edgeproof.services.watch.board import Board
from edgeproof.services.watch.new_edges import NewEdges
from edgeproof.services.watch.sweeps import Sweeps


class Watcher:
    """The steps to repeat, each in one thread of its own. Any thread may ask for `look_age`."""

    def __init__(self, project: Project) -> None:
        board = Board()
        self.tick = NewEdges(project, board).tick
        self.follow_chunks = NewChunks(project, board).follow
        self.sweep = Sweeps(project, board).sweep
        self.look_age = board.look_age
