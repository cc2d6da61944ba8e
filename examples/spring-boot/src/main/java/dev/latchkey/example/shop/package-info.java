/** A Spring Boot application that uses the starter through an annotation and through locks. */
package dev.latchkey.example.shop;
