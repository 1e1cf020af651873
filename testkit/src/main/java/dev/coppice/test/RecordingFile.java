package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.util.Log;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Keeps a test's last recording in the build's output folder. An IDE or Surefire reruns one point by its number,
 * without the runs that record it.
 */
final class RecordingFile {

    private static final ObjectInputFilter KNOWN_CLASSES = ObjectInputFilter.Config.createFilter(
            "dev.coppice.test.*;dev.coppice.internal.util.*;java.lang.*;java.util.*;!*");

    private final Path file;

    RecordingFile(ExtensionContext test) {
        URI classes = URI.create(CallSites.locationOf(test.getRequiredTestClass()));
        this.file = Path.of(classes).resolveSibling("coppice-test")
                .resolve(UUID.nameUUIDFromBytes(test.getUniqueId().getBytes(StandardCharsets.UTF_8)).toString());
    }

    Recording write(Recording recording) {
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
                out.writeObject(recording);
            }
        } catch (IOException failure) {
            Log.warn("Could not save the test's points, so an IDE cannot rerun one of them alone.", failure);
        }
        return recording;
    }

    Recording read() {
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
            in.setObjectInputFilter(KNOWN_CLASSES);
            return (Recording) in.readObject();
        } catch (IOException | ClassNotFoundException failure) {
            throw new ExtensionConfigurationException(
                    "The points of this test have not been recorded. Run the whole method first.", failure);
        }
    }
}
