"""The example project: its settings, and a spider of its own that uses the wrappers."""
