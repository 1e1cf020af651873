package example.stalled;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Reads a body that stalls. {@code scripts/check-install} runs it on a Boot whose reader spins if interrupted. */
@SpringBootApplication
@RestController
public class Stalled {

    private final RestClient client;

    Stalled(RestClient.Builder clients) {
        this.client = clients.build();
    }

    public static void main(String[] args) {
        SpringApplication.run(Stalled.class, args);
    }

    @GetMapping("/reader")
    String reader(HttpServletRequest request) {
        return client.get().uri("http://127.0.0.1:{port}/body", request.getLocalPort()).retrieve().body(String.class);
    }

    @GetMapping("/body")
    void body(HttpServletResponse response) throws IOException, InterruptedException {
        response.getWriter().print("half");
        response.flushBuffer();
        Thread.sleep(Duration.ofHours(1));
    }
}
