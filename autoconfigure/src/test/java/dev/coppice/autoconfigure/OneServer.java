package dev.coppice.autoconfigure;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Tomcat and Jetty are both on the class path. A test gets Tomcat, unless it sets {@code test.server=jetty}. It gets
 * Boot's clients of brokers, gRPC, Redis, Quartz and tracing only if {@code test.with} names them.
 */
public class OneServer implements AutoConfigurationImportFilter, EnvironmentAware {
    private List<String> unwanted;

    @Override
    public void setEnvironment(Environment environment) {
        String with = environment.getProperty("test.with", "");
        unwanted = Stream.concat(
                        Stream.of("jetty".equals(environment.getProperty("test.server")) ? "tomcat" : "jetty"),
                        Stream.of("amqp", "rabbitmq", "artemis", "jms", "grpc", "data.redis", "micrometer.tracing",
                                        "zipkin", "quartz")
                                .filter(name -> !with.contains(name)))
                .map(name -> "org.springframework.boot." + name + ".").toList();
    }

    @Override
    public boolean[] match(String[] candidates, AutoConfigurationMetadata metadata) {
        boolean[] wanted = new boolean[candidates.length];
        for (int i = 0; i < candidates.length; i++) {
            wanted[i] = candidates[i] == null || unwanted.stream().noneMatch(candidates[i]::startsWith);
        }
        return wanted;
    }
}
