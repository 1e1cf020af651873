package dev.coppice.snapshot;

import java.util.List;

/**
 * The part of a {@link RuntimeSnapshot} that takes no safepoint, for callers as frequent as a health probe.
 *
 * @param state where the runtime is in its life
 * @param saturation demand over capacity at the tightest bound
 * @param findings what is wrong
 */
public record Summary(RuntimeSnapshot.State state, double saturation, List<Finding> findings) {}
