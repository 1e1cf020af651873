package dev.coppice.internal.tree;

import dev.coppice.internal.thread.ThreadState;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Recognises, by the stack, work that others depend on and that must therefore finish, whoever started it: a class's
 * initialiser, a singleton's creation, a cache's loader, and the callbacks of a transaction that has ended.
 *
 * <p>It holds off the cancellation of the node that it runs in. A scope that it opens is still cut by its own timeout,
 * so only the frames between a node's own start and the next scope's count.
 */
public final class SharedWork {

    private static final Set<String> COMPUTE = Set.of("computeIfAbsent", "compute");
    /** The methods beneath which such work runs, by class. Caffeine loads in {@code ConcurrentHashMap.compute}. */
    private static final Map<String, Set<String>> FRAMES = Map.ofEntries(
            Map.entry("java.util.concurrent.ConcurrentHashMap", COMPUTE),
            Map.entry("java.util.concurrent.ConcurrentMap", COMPUTE),
            Map.entry("java.util.concurrent.ConcurrentSkipListMap", COMPUTE),
            Map.entry("java.util.Collections$SynchronizedMap", COMPUTE),
            Map.entry("java.lang.ClassValue", Set.of("getFromHashMap")),
            Map.entry("kotlin.SynchronizedLazyImpl", Set.of("getValue")),
            Map.entry("com.github.benmanes.caffeine.cache.LocalManualCache", Set.of("bulkLoad")),
            Map.entry("com.google.common.cache.LocalCache$LoadingValueReference", Set.of("loadFuture")),
            Map.entry("com.google.common.base.Suppliers$MemoizingSupplier", Set.of("get")),
            Map.entry("com.google.common.base.Suppliers$NonSerializableMemoizingSupplier", Set.of("get")),
            Map.entry("com.google.common.base.Suppliers$ExpiringMemoizingSupplier", Set.of("get")),
            Map.entry("org.springframework.util.ConcurrentLruCache", Set.of("get")),
            Map.entry("org.springframework.util.function.SingletonSupplier", Set.of("get")),
            Map.entry("org.springframework.beans.factory.support.DefaultSingletonBeanRegistry",
                    Set.of("getSingleton")),
            Map.entry("org.springframework.cache.interceptor.CacheAspectSupport", Set.of("invokeOperation")),
            Map.entry("org.springframework.data.redis.cache.RedisCache", Set.of("loadCacheValue")),
            Map.entry("org.springframework.transaction.support.AbstractPlatformTransactionManager",
                    Set.of("triggerAfterCommit", "triggerAfterCompletion")));

    private static final String SCOPE = ScopeNode.class.getName();
    private static final StackWalker WALKER = StackWalker.getInstance();

    private SharedWork() {}

    /** Returns true if {@code node} is part of such work, which it or an ancestor runs. It takes stack traces. */
    public static boolean includes(Node node) {
        return Stream.iterate(node, Objects::nonNull, Node::parent).anyMatch(SharedWork::runsIn);
    }

    /** Returns true if such work is running in {@code node} itself. Any thread may ask. */
    static boolean runsIn(Node node) {
        if (!(node.thread instanceof ThreadState state)) {
            return false;
        }
        Thread thread = state.javaThread();
        if (thread == Thread.currentThread() && state.work() == node) { // The commonest case needs only the top.
            return WALKER.walk(frames -> frames
                    .takeWhile(frame -> !beginsAScope(frame.getClassName(), frame.getMethodName()))
                    .anyMatch(frame -> isShared(frame.getClassName(), frame.getMethodName())));
        }
        return runsIn(node, List.of(thread.getStackTrace()));
    }

    /** The same, given its thread's stack. Scopes are counted from the bottom, which stays while the node lives. */
    static boolean runsIn(Node node, List<StackTraceElement> stack) {
        int scopesBelow = 0;
        for (Node each = node; each instanceof ScopeNode; each = each.parent) {
            scopesBelow++;
        }
        for (StackTraceElement frame : stack.reversed()) {
            if (beginsAScope(frame.getClassName(), frame.getMethodName())) {
                scopesBelow--;
            } else if (scopesBelow == 0 && isShared(frame.getClassName(), frame.getMethodName())) {
                return true;
            }
        }
        return false;
    }

    private static boolean beginsAScope(String type, String method) {
        return type.equals(SCOPE) && method.equals("execute");
    }

    /** Returns true if what runs beneath that method is such work. */
    public static boolean isShared(String type, String method) {
        return method.equals("<clinit>") || FRAMES.getOrDefault(type, Set.of()).contains(method);
    }
}
