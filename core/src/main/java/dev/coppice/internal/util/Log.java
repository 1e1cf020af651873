package dev.coppice.internal.util;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where the runtime's few messages go. The default is the JDK's logger, whose usual back end drops its handlers as soon
 * as the JVM begins to exit; so Spring Boot puts its own in, or a shutdown would go unreported.
 */
public final class Log {

    private static volatile Sink sink = (level, message, cause) ->
            System.getLogger("dev.coppice").log(level, message, cause);

    private Log() {}

    /** Returns the sink that was in use. */
    public static Sink use(Sink replacement) {
        Sink previous = sink;
        sink = replacement;
        return previous;
    }

    public static void info(String message) {
        sink.log(System.Logger.Level.INFO, message, null);
    }

    public static void warn(String message, @Nullable Throwable cause) {
        sink.log(System.Logger.Level.WARNING, message, cause);
    }

    /** Spells out the control characters of a name, so that it cannot forge a line of the log. */
    public static String printable(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (breaksALine(name.charAt(i))) {
                return name.chars().mapToObj(c -> breaksALine(c) ? "\\u%04x".formatted(c) : String.valueOf((char) c))
                        .collect(Collectors.joining());
            }
        }
        return name;
    }

    private static boolean breaksALine(int c) {
        return Character.isISOControl(c) || c == 0x2028 || c == 0x2029;
    }

    /** Lays a stack out as an exception would. */
    public static String format(List<StackTraceElement> stack) {
        return stack.stream().map(frame -> System.lineSeparator() + "\tat " + frame).collect(Collectors.joining());
    }

    /** A logging back end. */
    @FunctionalInterface
    public interface Sink {
        void log(System.Logger.Level level, String message, @Nullable Throwable cause);
    }
}
