package dev.coppice.autoconfigure.httpclient;

import dev.coppice.spi.Caller;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The caller for whom a library's own thread is working. */
final class CarriedCaller {

    /** Names the caller of a request that reaches its client with nothing else. It is removed before the sending. */
    static final String HEADER = "Coppice-Caller";

    private static final ScopedValue<Caller> CARRIED = ScopedValue.newInstance();
    private static final AtomicLong TAGS = new AtomicLong();
    /** An entry lasts as long as a request, or what may repeat that, holds its tag. */
    private static final Map<String, Caller> BY_TAG = Collections.synchronizedMap(new WeakHashMap<>());

    private CarriedCaller() {}

    /** Returns the calling thread's own caller, or else the one that it carries. */
    static @Nullable Caller find() {
        return Caller.current() instanceof Caller own ? own : CARRIED.isBound() ? CARRIED.get() : null;
    }

    /** Returns what runs {@code task} for the caller that this thread works for. */
    static Runnable carry(Runnable task) {
        return find() instanceof Caller caller ? carry(caller, task) : task;
    }

    static Runnable carry(Caller caller, Runnable task) {
        return () -> ScopedValue.where(CARRIED, caller).run(task);
    }

    /** Returns a value for {@link #HEADER}. */
    static String tag(Caller caller) {
        String tag = "c" + TAGS.incrementAndGet();
        BY_TAG.put(tag, caller);
        return tag;
    }

    static @Nullable Caller ofTag(String tag) {
        return BY_TAG.get(tag);
    }
}
