package dev.coppice.internal.thread;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApplicationCodeTest {

    @ParameterizedTest
    @CsvSource({
        "com.example.shop.orders.Application, com.example.",
        "io.github.ann.shop.Application, io.github.ann.",
        "uk.co.example.Application, uk.co.example.",
        "org.springframework.samples.petclinic.Application, org.springframework.samples.",
        "shop.Application, shop.",
        "Main, Main"})
    void theMainClassGivesTheDomain(String main, String domain) {
        assertThat(ApplicationCode.domainOf(main)).isEqualTo(domain);
    }
}
