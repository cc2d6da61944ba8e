/** A Spring Boot application that uses annotations, locks, the near cache, tags and refresh. */
package dev.latchkey.example.shop;
