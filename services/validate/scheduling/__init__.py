"""Which lane's batch the model worker takes, and which waits."""
