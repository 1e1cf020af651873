package dev.coppice.sample.incidents;

import jakarta.servlet.ServletContext;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Calls this service's own routes, on its port and beneath its context path. */
@Component
class OwnRoutes {

    private final RestClient client;
    private final Environment environment;
    private final ServletContext servlets;

    OwnRoutes(RestClient.Builder clients, Environment environment, ServletContext servlets) {
        this.client = clients.build();
        this.environment = environment;
        this.servlets = servlets;
    }

    boolean get(String path) {
        String port = environment.getRequiredProperty("local.server.port");
        return client.get().uri("http://127.0.0.1:" + port + servlets.getContextPath() + path).retrieve()
                .toBodilessEntity().hasBody();
    }
}
