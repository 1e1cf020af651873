package dev.coppice.internal.watchdog;

import dev.coppice.internal.report.Jfr;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/**
 * Loads every class that the watchdog and the timers can reach. Virtual threads that load classes are pinned to their
 * carriers, and may all wait for a lock of the class loader whose next owner needs a carrier. The watchdog can relieve
 * that only if it never asks that loader for anything, not even for a class of the JDK.
 */
final class ClassPreloader {
    /** Written by {@code src/build/ListWatchdogClasses.java}. A native image has none, and loads nothing. */
    static final String LIST = "preloaded-classes.txt";

    private static boolean done;

    private ClassPreloader() {}

    static synchronized void once() throws IOException, ClassNotFoundException {
        if (done) {
            return;
        }
        done = true;
        boolean _ = Jfr.isOn(); // A deadline asks that.
        try (InputStream list = ClassPreloader.class.getResourceAsStream(LIST)) {
            String names = list == null ? "" : new String(list.readAllBytes(), StandardCharsets.UTF_8);
            for (String name : names.lines().toList()) {
                Class.forName(name, false, ClassPreloader.class.getClassLoader());
            }
        }
    }
}
