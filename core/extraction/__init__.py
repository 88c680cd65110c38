"""From documents to candidate claims, through a chat model."""
