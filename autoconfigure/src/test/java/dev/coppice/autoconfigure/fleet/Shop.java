package dev.coppice.autoconfigure.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.shutdown.CoppiceShutdownAutoConfiguration;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.context.ApplicationContext;

/** A replica in a process of its own. Each line of its input is a number of callers, or asks for its findings. */
@ImportAutoConfiguration({CoppiceAutoConfiguration.class, CoppiceFleetAutoConfiguration.class,
    CoppiceShutdownAutoConfiguration.class, DataRedisAutoConfiguration.class})
final class Shop {
    private static volatile int round;

    private Shop() {}

    static void main(String[] arguments) throws IOException {
        ApplicationContext context = SpringApplication.run(Shop.class, arguments);
        TaskRuntime runtime = context.getBean(TaskRuntime.class);
        int number = context.getEnvironment().getRequiredProperty("number", Integer.class);
        int port = context.getEnvironment().getRequiredProperty("downstream", Integer.class);
        System.out.println("> runs on " + Fleet.class.getProtectionDomain().getCodeSource().getLocation().getPath());
        System.out.println("> ready at " + System.currentTimeMillis());
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("findings")) {
                System.out.println("> findings " + runtime.snapshot().findings());
                continue;
            }
            int current = ++round;
            for (int caller = 0; caller < Integer.parseInt(line); caller++) {
                runtime.spawnRoot("caller", () -> keepCalling(runtime, current, number, port));
            }
        }
    }

    private static boolean keepCalling(TaskRuntime runtime, int current, int number, int port) {
        Limit stock = runtime.limit("stock");
        try (Socket downstream = new Socket(InetAddress.getLoopbackAddress(), port)) {
            boolean wanted = true;
            while (wanted) {
                wanted = stock.call(() -> {
                    if (round != current || runtime.shutdownToken().isCancelled()) {
                        return false;
                    }
                    downstream.getOutputStream().write(number);
                    return downstream.getInputStream().read() == number;
                });
            }
        } catch (IOException | RuntimeException failure) {
            System.out.println("> failed " + failure);
        }
        return true;
    }
}
