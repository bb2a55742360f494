"""The English sets as Hugging Face datasets."""
