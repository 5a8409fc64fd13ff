"""What wikid does in a wiki that a person or an agent already keeps."""
