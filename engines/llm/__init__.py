"""Language models as engines, on any server with OpenAI's chat interface."""
