"""The one gateway to chat models."""
