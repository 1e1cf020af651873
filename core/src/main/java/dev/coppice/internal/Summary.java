package dev.coppice.internal;

import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RuntimeSnapshot;
import java.util.List;

/** The part of a snapshot that takes no safepoint, for callers as frequent as a health probe. */
public record Summary(RuntimeSnapshot.State state, double saturation, List<Finding> findings) {}
