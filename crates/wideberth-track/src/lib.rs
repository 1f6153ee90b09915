//! Motion filters and the video tracker of wideberth.
