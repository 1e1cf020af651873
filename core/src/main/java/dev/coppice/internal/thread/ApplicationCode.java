package dev.coppice.internal.thread;

import java.net.URL;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells the application's classes from its libraries'. They are those that are in no jar of their own, and those that
 * share the main class's domain, such as {@code com.example}, as an application's other modules do.
 */
public final class ApplicationCode {

    /** The first two parts of a name, or three where two are a public suffix or are shared by many projects. */
    private static final Pattern DOMAIN = Pattern.compile(
            "(\\w+\\.(github|gitlab|springframework|apache|eclipse|google|com?|org|net|gov|ac)\\.|\\w+\\.)?\\w+\\.");
    private static final Pattern OWN_CLASSES = Pattern.compile("^file:|(BOOT|WEB)-INF/classes");
    /** Coppice itself is the caller where a task's body is a reference to one of the JDK's methods. */
    private static final String COPPICE = "dev.coppice.";

    private final String domain = StackWalker.getInstance().walk(frames -> frames
            .filter(frame -> frame.getMethodName().equals("main")).findFirst()
            .map(main -> domainOf(main.getClassName())).orElse(COPPICE));
    private final Map<String, Boolean> known = new ConcurrentHashMap<>();

    /** Returns the start of the name that a class shares with the rest of its application. */
    public static String domainOf(String className) {
        Matcher domain = DOMAIN.matcher(className);
        return domain.lookingAt() ? domain.group() : className;
    }

    boolean includes(String className, @Nullable ClassLoader loader) {
        if (className.startsWith(COPPICE) || className.startsWith(domain)) {
            return true;
        }
        Boolean own = known.get(className);
        if (own == null) { // Not in computeIfAbsent, since a class loader can block.
            URL file = Objects.requireNonNullElse(loader, ClassLoader.getSystemClassLoader())
                    .getResource(className.replace('.', '/') + ".class");
            own = file != null && OWN_CLASSES.matcher(file.toString()).find();
            known.put(className, own);
        }
        return own;
    }
}
