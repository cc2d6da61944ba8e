package dev.latchkey.benchmarks.shapes;

import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** 300 stations on lines of 20. Each refers to its neighbours, and the map lists them all. */
@SuppressWarnings("NullAway.Init") // Beans are filled in after their constructor.
final class TransitMap implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int STATIONS = 300;
  private static final int LINE_LENGTH = 20;

  @JsonIdentityInfo(generator = ObjectIdGenerators.IntSequenceGenerator.class)
  static final class Station implements Serializable {
    private static final long serialVersionUID = 1;

    String name;
    List<Station> neighbours;

    private Station() {}

    Station(String name, int neighbourCount) {
      this.name = name;
      neighbours = new ArrayList<>(neighbourCount);
    }
  }

  List<Station> stations;

  private TransitMap() {}

  static TransitMap create(long id) {
    var map = new TransitMap();
    map.stations = new ArrayList<>();
    for (int i = 0; i < STATIONS; i++) {
      var station = new Station("station-" + id + "-" + i, 2);
      if (i % LINE_LENGTH > 0) {
        station.neighbours.add(map.stations.get(i - 1));
        map.stations.get(i - 1).neighbours.add(station);
      }
      map.stations.add(station);
    }
    return map;
  }

  TransitMap copy() {
    var copy = new TransitMap();
    copy.stations = new ArrayList<>(stations.size());
    var twins = new IdentityHashMap<Station, Station>(stations.size());
    for (Station station : stations) {
      var twin = new Station(station.name, station.neighbours.size());
      twins.put(station, twin);
      copy.stations.add(twin);
    }
    for (int i = 0; i < stations.size(); i++) {
      for (Station neighbour : stations.get(i).neighbours) {
        copy.stations.get(i).neighbours.add(twins.get(neighbour));
      }
    }
    return copy;
  }
}
