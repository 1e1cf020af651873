import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** A step of the build: follows the constant pools in a folder of classes, and writes the list for ClassPreloader. */
final class ListWatchdogClasses {
    private static final String INTERNAL = "dev/coppice/internal/";
    private static final Pattern IN_DESCRIPTOR = Pattern.compile("L((?:java|dev/coppice)[\\w/$]+);");
    /** To load the class of a JFR event would cost every application the start of the recorder. */
    private static final Pattern FOLLOWED = Pattern.compile(INTERNAL + "(?!report/Jfr$)\\w+/.*");
    /** The bounds are reached through an interface, and {@code Number} from the code that the JDK makes for lambdas. */
    private static final List<String> FIRST = List.of(INTERNAL + "watchdog/Watchdog", INTERNAL + "gate/PermitGate",
            INTERNAL + "channel/BoundedChannel", "java/lang/Number");

    private ListWatchdogClasses() {}

    public static void main(String[] args) throws IOException {
        Path classes = Path.of(args[0]);
        Set<String> seen = new TreeSet<>();
        Deque<String> pending = new ArrayDeque<>(FIRST);
        for (String name = pending.poll(); name != null; name = pending.poll()) {
            if (seen.add(name.replace('/', '.')) && FOLLOWED.matcher(name).matches()) {
                addReferences(classes.resolve(name + ".class"), pending);
            }
        }
        Files.write(classes.resolve(INTERNAL + "watchdog/preloaded-classes.txt"), seen);
    }

    private static void addReferences(Path file, Deque<String> names) throws IOException {
        for (PoolEntry entry : ClassFile.of().parse(file).constantPool()) {
            if (entry instanceof ClassEntry reference) {
                names.add(reference.asInternalName());
            } else if (entry instanceof Utf8Entry text) {
                IN_DESCRIPTOR.matcher(text.stringValue()).results().forEach(found -> names.add(found.group(1)));
            }
        }
    }
}
