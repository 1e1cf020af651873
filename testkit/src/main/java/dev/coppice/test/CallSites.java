package dev.coppice.test;

import dev.coppice.Tasks;
import dev.coppice.internal.thread.ApplicationCode;
import dev.coppice.internal.tree.SharedWork;
import dev.coppice.internal.util.CancelPoint;
import java.lang.StackWalker.StackFrame;
import java.security.CodeSource;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.ReflectionSupport;

/** Reads the calling thread's stack, to find the line of the application that waits. */
final class CallSites {

    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    static final StackTraceElement UNKNOWN = new StackTraceElement("unknown", "unknown", "unknown", 0);
    private static final String INTEGRATIONS = "dev.coppice.autoconfigure.CoppiceAutoConfiguration";
    /** Hibernate fetches ids in blocks, so that SQL is in some runs and not in others. */
    private static final String ID_GENERATORS = "org.hibernate.id.enhanced.";
    private static final String MOCK_MVC = "org.springframework.test.web.servlet.MockMvc";
    private static final int SHOWN = 8;

    private final Set<String> runtime = Set.copyOf(List.of(locationOf(Tasks.class), locationOf(CallSites.class)));
    private final String integrations = ReflectionSupport
            .tryToLoadClass(INTEGRATIONS).toOptional().map(CallSites::locationOf).orElse("none");
    private final Map<Class<?>, Owner> owners = new ConcurrentHashMap<>();
    private final String tests;
    private final String domain;

    CallSites(Class<?> test) {
        this.tests = locationOf(test);
        this.domain = ApplicationCode.domainOf(test.getName());
    }

    static String locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource() instanceof CodeSource source
                ? String.valueOf(source.getLocation()) : "";
    }

    /** Coppice's classes are known by their jars, since a test may share their packages. */
    private Owner ownerOf(Class<?> type) {
        return owners.computeIfAbsent(type, _ -> {
            String location = locationOf(type);
            if (runtime.contains(location)) {
                return Owner.RUNTIME;
            }
            if (location.equals(integrations)) {
                return Owner.INTEGRATION;
            }
            if (location.equals(tests) || location.endsWith("/") || type.getName().startsWith(domain)) {
                return Owner.APPLICATION;
            }
            return type.getName().startsWith(ID_GENERATORS) ? Owner.ID_GENERATOR : Owner.LIBRARY;
        });
    }

    boolean isAnIntegration(Object leaf) {
        return ownerOf(leaf.getClass()) == Owner.INTEGRATION;
    }

    /** Returns the innermost line of the application, or else of a library. It is null if the wait is no point. */
    @Nullable StackTraceElement find(CancelPoint.Kind kind) {
        return WALKER.<@Nullable StackTraceElement>walk(frames -> {
            StackFrame library = null;
            for (Iterator<StackFrame> each = frames.iterator(); each.hasNext(); ) {
                StackFrame frame = each.next();
                Owner owner = ownerOf(frame.getDeclaringClass());
                if (owner == Owner.ID_GENERATOR
                        || (owner == Owner.INTEGRATION && kind == CancelPoint.Kind.IS_CANCELLED)) {
                    return null;
                }
                if (owner == Owner.APPLICATION && frame.getLineNumber() > 0) { // A proxy has no lines.
                    return frame.toStackTraceElement();
                }
                if (owner == Owner.LIBRARY && library == null && frame.getLineNumber() > 0) {
                    library = frame;
                }
            }
            return library == null ? UNKNOWN : library.toStackTraceElement();
        });
    }

    /** Reads the whole stack of the caller's task. */
    Stack stack() {
        List<StackFrame> frames = WALKER.walk(all -> all
                .takeWhile(frame -> frame.getDeclaringClass() != ObservedTask.class
                        || !frame.getMethodName().equals("run"))
                .filter(frame -> ownerOf(frame.getDeclaringClass()).compareTo(Owner.INTEGRATION) > 0
                        && frame.getLineNumber() > 0)
                .toList());
        return new Stack(
                frames.stream().map(frame -> frame.getClassName() + frame.getMethodName() + frame.getByteCodeIndex())
                        .toList().hashCode(),
                frames.stream().anyMatch(frame -> SharedWork.isShared(frame.getClassName(), frame.getMethodName())),
                frames.stream().anyMatch(frame -> frame.getClassName().equals(MOCK_MVC)),
                frames.stream().filter(frame -> ownerOf(frame.getDeclaringClass()) == Owner.APPLICATION).limit(SHOWN)
                        .map(StackFrame::toStackTraceElement).toList());
    }

    private enum Owner { RUNTIME, INTEGRATION, APPLICATION, LIBRARY, ID_GENERATOR }

    /**
     * One task's stack.
     *
     * @param hash of its bytecode positions. A {@code finally} block is compiled twice, so it has another on a failure.
     * @param shared whether it is in work that a cancellation lets finish
     */
    record Stack(int hash, boolean shared, boolean inMockMvc, List<StackTraceElement> application) {}
}
