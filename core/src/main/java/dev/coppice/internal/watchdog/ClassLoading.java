package dev.coppice.internal.watchdog;

import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the watched time in which the JVM was busy loading classes, as it is during a cold start. A run is not blamed
 * for that time: nobody could do anything about it, and it does not come again. For the watchdog's thread only.
 */
final class ClassLoading {

    /** From one look to the next. A warm JVM loads one now and then, and a cold one dozens. */
    private static final int BUSY = 3;

    /** An application that makes classes without end must not hide its stalls. */
    static final long MOST_EXCUSED = TimeUnit.SECONDS.toNanos(3);

    private final LongSupplier loadedClasses;
    private long loaded;
    private long lookedAt;
    private long total;

    ClassLoading(LongSupplier loadedClasses) {
        this.loadedClasses = loadedClasses;
    }

    /** It finds its bean once, because that takes a lock, and not before its first look, because that takes time. */
    static ClassLoading inThisJvm() {
        return new ClassLoading(new LongSupplier() {
            private @Nullable ClassLoadingMXBean bean;

            @Override
            public long getAsLong() {
                if (bean == null) {
                    bean = ManagementFactory.getClassLoadingMXBean();
                }
                return bean.getTotalLoadedClassCount();
            }
        });
    }

    void look(long now) {
        long count = loadedClasses.getAsLong();
        total += count - loaded >= BUSY ? now - lookedAt : 0;
        loaded = count;
        lookedAt = now;
    }

    long total() {
        return total;
    }
}
