"""The generic spiders, and the loader that makes a spider of each script in the wrappers folder."""
