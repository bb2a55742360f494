"""The Hugging Face Hub: repositories on disk, their cards, and publishing them."""
