package dev.coppice.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** An installed server in a process of its own, on a loopback port, with a folder that goes when it does. */
public record Server(Process process, Path folder, int port, Map<String, String> environment)
        implements AutoCloseable {

    public static Server redis() throws Exception {
        return redis("redis-server", Support.freePort(), "");
    }

    /** Redis or Valkey, with more lines for its configuration. If those are a sentinel's, it is one. */
    public static Server redis(String program, int port, String configuration) throws Exception {
        Path folder = Files.createTempDirectory("coppice-redis");
        Files.writeString(folder.resolve("conf"), "bind 127.0.0.1\nport " + port + "\nsave \"\"\n" + configuration);
        return configuration.startsWith("sentinel")
                ? start(new ProcessBuilder(program(program), "conf", "--sentinel"), folder, port, "+monitor")
                : start(new ProcessBuilder(program(program), "conf"), folder, port, "Ready to accept connections");
    }

    public static Server mongoDb() throws Exception {
        Path folder = Files.createTempDirectory("coppice-mongodb");
        int port = Support.freePort();
        return start(new ProcessBuilder(program("mongod"), "--dbpath", folder.toString(), "--bind_ip", "127.0.0.1",
                "--port", "" + port, "--nounixsocket", "--setParameter", "enableTestCommands=1"), folder, port,
                "Waiting for connections");
    }

    public static Server mariaDb() throws Exception {
        Path folder = Files.createTempDirectory("coppice-mariadb");
        int port = Support.freePort();
        run(new ProcessBuilder(program("mariadb-install-db"), "--no-defaults", "--datadir=" + folder + "/data",
                "--user=" + System.getProperty("user.name"), "--innodb-log-file-size=8M"));
        Files.createDirectories(folder.resolve("data/test"));
        return start(new ProcessBuilder(program("mariadbd"), "--no-defaults", "--datadir=" + folder + "/data",
                "--user=" + System.getProperty("user.name"), "--bind-address=127.0.0.1", "--port=" + port,
                "--socket=" + folder + "/socket", "--skip-grant-tables", "--innodb-log-file-size=8M",
                "--innodb-flush-log-at-trx-commit=0"), folder, port, "ready for connections");
    }

    /** MariaDB installs a {@code mysqld} too, so this looks only in the folder that {@code MYSQL_BASE} names. */
    public static Server mySql() throws Exception {
        Path program = Path.of(System.getenv().getOrDefault("MYSQL_BASE", "/usr/local/mysql"), "bin/mysqld");
        String mysqld = Support.program(program.toString(), Stream.empty(), "These tests need MySQL in MYSQL_BASE.")
                .toString();
        Path folder = Files.createTempDirectory("coppice-mysql");
        int port = Support.freePort();
        Files.writeString(folder.resolve("init"),
                "create database test;\ncreate user test identified by 'test';\ngrant all on *.* to test;\n");
        List<String> command = List.of(mysqld, "--no-defaults", "--datadir=" + folder + "/data",
                "--user=" + System.getProperty("user.name"), "--innodb-flush-log-at-trx-commit=0", "--skip-log-bin",
                "--innodb-use-native-aio=0");
        run(new ProcessBuilder(Stream.concat(command.stream(), Stream.of("--initialize-insecure")).toList()));
        return start(new ProcessBuilder(Stream.concat(command.stream(), Stream.of("--bind-address=127.0.0.1",
                "--port=" + port, "--socket=" + folder + "/socket", "--mysqlx=OFF", "--init-file=" + folder + "/init"))
                .toList()), folder, port, "ready for connections");
    }

    /** Its port mapper is a child of the same shell, so that it leaves no daemon behind. */
    public static Server rabbitMq() throws Exception {
        Path folder = Files.createTempDirectory("coppice-rabbitmq");
        int port = Support.freePort();
        ProcessBuilder command = new ProcessBuilder("sh", "-c", "epmd & exec \"$0\"", program("rabbitmq-server"));
        command.environment().putAll(Map.of(
                "HOME", folder.toString(),
                "ERL_EPMD_ADDRESS", "127.0.0.1",
                "ERL_EPMD_PORT", "" + Support.freePort(),
                "RABBITMQ_NODENAME", "test@localhost",
                "RABBITMQ_NODE_IP_ADDRESS", "127.0.0.1",
                "RABBITMQ_NODE_PORT", "" + port,
                "RABBITMQ_DIST_PORT", "" + Support.freePort(),
                "RABBITMQ_MNESIA_BASE", folder.toString(),
                "RABBITMQ_LOGS", "-",
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"));
        return start(command, folder, port, "Server startup complete");
    }

    private static String program(String name) {
        Stream<Path> offThePath = Stream.of(Path.of("/usr/lib/rabbitmq/bin"), Path.of("/usr/sbin"));
        return Support.program(name, offThePath, "These tests need " + name + ".").toString();
    }

    private static Server start(ProcessBuilder command, Path folder, int port, String ready) throws IOException {
        Path log = folder.resolve("log");
        Process process = command.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(process)));
        Support.eventually(() -> Files.readString(log).contains(ready) || !process.isAlive());
        assertThat(log).content().contains(ready);
        return new Server(process, folder, port, Map.copyOf(command.environment()));
    }

    /** Runs one of the server's own tools against it. */
    public void control(String tool, String... arguments) throws Exception {
        ProcessBuilder command = new ProcessBuilder(Stream.concat(Stream.of(program(tool)), Stream.of(arguments))
                .toList());
        command.environment().putAll(environment);
        run(command);
    }

    private static void run(ProcessBuilder command) throws Exception {
        Process run = command.redirectErrorStream(true).start();
        String output = run.inputReader().readAllAsString();
        assertThat(run.waitFor()).as(output).isZero();
    }

    private static void kill(Process process) {
        process.descendants().toList().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() throws IOException {
        kill(process);
        FileSystemUtils.deleteRecursively(folder);
    }
}
