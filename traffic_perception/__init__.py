# rosidl generates `traffic_perception.msg` elsewhere; this lets a checkout find it.
__path__ = __import__("pkgutil").extend_path(__path__, __name__)
