package dev.coppice.autoconfigure.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.Support;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** A real PostgreSQL: from Testcontainers where Docker runs, and otherwise from the installed binaries. */
public record Postgres(String url, AutoCloseable stop) {
    public static final String USER = "test";

    public static Postgres start() throws Exception {
        if (DockerClientFactory.instance().isDockerAvailable()) {
            PostgreSQLContainer container = new PostgreSQLContainer("postgres:17-alpine")
                    .withUsername(USER).withPassword(USER);
            container.start();
            return new Postgres(container.getJdbcUrl(), container);
        }
        // Debian keeps the server off the path.
        File[] versions = Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
        return startFrom(Support.program("initdb", Stream.of(versions).map(version -> version.toPath().resolve("bin")),
                "These tests need PostgreSQL: start Docker, or install the server.").getParent());
    }

    private static Postgres startFrom(Path binaries) throws Exception {
        Path data = Path.of(run("mktemp", "-d", "/tmp/coppice-postgres.XXXXXX").strip());
        int port = Support.freePort();
        String control = binaries.resolve("pg_ctl").toString();
        run(binaries.resolve("initdb").toString(), "-D", data.toString(), "-U", USER, "-A", "trust", "--no-sync");
        run(control, "start", "-w", "-D", data.toString(), "-l", data + "/log",
                "-o", "-F -h 127.0.0.1 -p " + port + " -k " + data);
        return new Postgres("jdbc:postgresql://127.0.0.1:" + port + "/postgres", () -> {
            run(control, "stop", "-m", "immediate", "-D", data.toString());
            FileSystemUtils.deleteRecursively(data);
        });
    }

    /** PostgreSQL refuses to run as root. */
    private static String run(String... command) throws Exception {
        List<String> line = new ArrayList<>(List.of(command));
        if (System.getProperty("user.name").equals("root")) {
            line.addAll(0, List.of("runuser", "-u", "nobody", "--"));
        }
        Process process = new ProcessBuilder(line).directory(new File("/tmp")).redirectErrorStream(true).start();
        String output = process.inputReader().readAllAsString();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
