package dev.coppice.autoconfigure.aot;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;

/**
 * Processes an application ahead of time, and runs the result. Told that it is a native image, Spring also refuses to
 * make classes at run time, as it must in a real one.
 */
class AheadOfTimeTest {
    @TempDir
    Path folder;

    @Test
    void anApplicationWithDataSourcesStartsAndIsGuarded() throws Exception {
        Path classes = folder.resolve("classes");
        String path = classes + File.pathSeparator + System.getProperty("java.class.path");
        java("-cp", path, SpringApplicationAotProcessor.class.getName(), Application.class.getName(),
                folder + "/sources", classes.toString(), classes.toString(), "example", "app");
        try (Stream<Path> files = Files.walk(folder.resolve("sources"))) {
            Stream<String> sources = files.map(Path::toString).filter(name -> name.endsWith(".java"));
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, Stream.concat(
                    Stream.of("-proc:none", "-cp", path, "-d", classes.toString()), sources).toArray(String[]::new)))
                    .isZero();
        }
        for (String mode : List.of("-Dspring.aot.enabled=true", "-Dorg.graalvm.nativeimage.imagecode=runtime")) {
            assertThat(java(mode, "-cp", path, Application.class.getName()))
                    .contains("cancelled: 2, permits: 1, async: Stock.later");
        }
        assertThat(classes.resolve("META-INF/native-image/example/app/reachability-metadata.json")).content()
                .containsPattern("\"proxy\": \\[\\s*\"java.sql.DatabaseMetaData\"")
                .contains("console\\/*", "LimitProperties", "snapshot.WorkerSnapshot");
    }

    private static String java(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(ProcessHandle.current().info().command().orElseThrow(), "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        process.onExit().orTimeout(100, TimeUnit.SECONDS).exceptionally(_ -> process.destroyForcibly());
        String output = process.inputReader().readAllAsString();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
