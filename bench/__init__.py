"""Benchmarks of cairn against the plain compiler, ccache and sccache."""
