package dev.coppice.autoconfigure;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Tomcat and Jetty are both on the class path. A test gets Tomcat, unless it sets {@code test.server=jetty}. It gets
 * other clients, Quartz, tracing, Spring Cloud and Spring AI only if {@code test.with} names them.
 */
public class OneServer implements AutoConfigurationImportFilter, EnvironmentAware {
    private List<String> unwanted;

    @Override
    public void setEnvironment(Environment environment) {
        String with = environment.getProperty("test.with", "");
        String server = environment.getProperty("test.server");
        unwanted = Stream.concat(
                        Stream.of("jetty".equals(server) ? "boot.tomcat" : "boot.jetty"),
                        Stream.of("boot.amqp", "boot.rabbitmq", "boot.artemis", "boot.jms", "boot.grpc",
                                        "boot.data.redis", "boot.micrometer.tracing", "boot.zipkin", "boot.quartz",
                                        "boot.mongodb", "boot.data.mongodb", "boot.webclient", "cloud", "ai")
                                .filter(name -> !with.contains(name.replace("boot.", ""))))
                .map(name -> "org.springframework." + name + ".").toList();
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
