package dev.coppice.internal.thread;

import java.util.List;

/** Reads stack traces. */
public final class Stacks {

    private static final List<String> JDK = List.of("java.", "jdk.", "sun.");

    private Stacks() {}

    /** Returns the index of the innermost frame that is not the JDK's, or the size if there is none. */
    public static int firstOutsideTheJdk(List<StackTraceElement> stack) {
        return (int) stack.stream().takeWhile(frame -> JDK.stream().anyMatch(frame.getClassName()::startsWith)).count();
    }

    /** Returns a name such as {@code ReentrantLock.lock}. */
    public static String shortName(StackTraceElement frame) {
        String type = frame.getClassName();
        return type.substring(type.lastIndexOf('.') + 1) + "." + frame.getMethodName();
    }
}
