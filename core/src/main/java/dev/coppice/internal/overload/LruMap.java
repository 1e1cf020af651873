package dev.coppice.internal.overload;

import dev.coppice.internal.util.Nanos;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A bounded map of values that are made on demand. When it is full, it forgets those that were unused for longest. */
final class LruMap<K, V> {
    private final Map<K, V> values = new ConcurrentHashMap<>();
    private final int max;
    private final Function<K, V> factory;
    private final ToLongFunction<V> lastUse;
    /** How many more are made and not kept, before it next looks for room. Guarded by this. */
    private int unkept;

    /** A value whose {@code lastUse} is {@link Nanos#FOREVER} is kept. */
    LruMap(int max, Function<K, V> factory, ToLongFunction<V> lastUse) {
        this.max = max;
        this.factory = factory;
        this.lastUse = lastUse;
    }

    @Nullable V find(K key) {
        return values.get(key);
    }

    /** If all that it has must be kept, it returns a new value each time. */
    V get(K key) {
        V known = values.get(key);
        return known != null ? known : add(key);
    }

    private synchronized V add(K key) {
        if (values.size() >= max && !values.containsKey(key) && --unkept < 0) {
            values.entrySet().stream().map(entry -> Map.entry(entry.getKey(), lastUse.applyAsLong(entry.getValue())))
                    .filter(entry -> entry.getValue() != Nanos.FOREVER).sorted(Map.Entry.comparingByValue())
                    .limit(max / 4).forEach(entry -> values.remove(entry.getKey()));
            unkept = max / 4 - (max - values.size());
        }
        return values.size() < max || values.containsKey(key)
                ? values.computeIfAbsent(key, factory) : factory.apply(key);
    }

    Collection<V> values() {
        return values.values();
    }
}
