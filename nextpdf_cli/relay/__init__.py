"""Where events go: a stream, a folder or a webhook."""
