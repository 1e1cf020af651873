package example.shop;

import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** The application of the getting-started page. {@code scripts/check-install} builds it outside the checkout. */
@SpringBootApplication
public class Shop {

    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @Bean
    ApplicationRunner firstPage(Pages pages) {
        return _ -> LoggerFactory.getLogger(Shop.class).info("The first page is {}.", pages.page(1));
    }
}
