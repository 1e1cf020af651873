package example.plain;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Knows nothing of Coppice. {@code benchmarks/overhead} builds it with the starter and without. */
@SpringBootApplication
@RestController
public class Plain {

    public static void main(String[] args) {
        SpringApplication.run(Plain.class, args);
    }

    @GetMapping("/hello")
    String hello() {
        return "hello";
    }
}
