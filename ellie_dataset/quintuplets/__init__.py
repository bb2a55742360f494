"""Our model-written quintuplets."""
