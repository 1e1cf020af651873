package dev.coppice.internal.watchdog;

import dev.coppice.internal.channel.BoundedChannel;
import dev.coppice.internal.gate.PermitGate;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Loads every class that the watchdog and the timers can reach. Virtual threads that load classes are pinned to their
 * carriers, and may all wait for a lock of the class loader whose next owner needs a carrier. The watchdog can relieve
 * that only if it never asks that loader for anything, not even for a class of the JDK. With a full heap, no class
 * can be loaded either.
 */
final class ClassPreloader {

    private static final Pattern IN_DESCRIPTOR = Pattern.compile("L((?:java|dev/coppice)[\\w/$]+);");
    private static final Pattern FOLLOWED = Pattern.compile("dev/coppice/internal/\\w+/.*");
    /** The bounds are reached through an interface, and {@code Number} from the code that the JDK makes for lambdas. */
    private static final List<Class<?>> FIRST =
            List.of(Watchdog.class, PermitGate.class, BoundedChannel.class, Number.class);
    private static boolean done;

    private ClassPreloader() {}

    /** Follows the constant pools, so that it needs no list to be kept up. */
    static synchronized void once() throws IOException, ClassNotFoundException {
        if (done) {
            return;
        }
        done = true;
        ClassLoader loader = ClassPreloader.class.getClassLoader();
        Set<String> seen = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>();
        FIRST.forEach(type -> pending.add(type.getName().replace('.', '/')));
        for (String name = pending.poll(); name != null; name = pending.poll()) {
            if (seen.add(name)) {
                Class<?> type = Class.forName(name.replace('/', '.'), false, loader);
                if (FOLLOWED.matcher(name).matches()) {
                    addReferences(type, name, pending);
                }
            }
        }
    }

    private static void addReferences(Class<?> type, String name, Deque<String> names) throws IOException {
        try (InputStream file = type.getResourceAsStream("/" + name + ".class")) {
            if (file == null) {
                return; // A native image has no class files, and loads nothing.
            }
            for (PoolEntry entry : ClassFile.of().parse(file.readAllBytes()).constantPool()) {
                if (entry instanceof ClassEntry reference) {
                    names.add(reference.asInternalName());
                } else if (entry instanceof Utf8Entry text && text.stringValue().contains(";")) {
                    IN_DESCRIPTOR.matcher(text.stringValue()).results().forEach(found -> names.add(found.group(1)));
                }
            }
        }
    }
}
