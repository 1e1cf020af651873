package dev.coppice.autoconfigure.metrics;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Admits the first few distinct names, so that a name with an id in it cannot flood a registry. */
final class NameCap {

    private final int max;
    private final Set<String> admitted = ConcurrentHashMap.newKeySet();

    NameCap(int max) {
        this.max = max;
    }

    boolean admits(String name) {
        return admitted.contains(name) || (admitted.size() < max && add(name));
    }

    private synchronized boolean add(String name) {
        if (admitted.size() < max) {
            admitted.add(name);
        }
        return admitted.contains(name);
    }
}
