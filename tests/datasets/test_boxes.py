"""Tables of bounding boxes, as annotation tools export them."""

import pandas as pd
import pytest

from wampimuk import InputError
from wampimuk.datasets.counts.sources import read_counts

SEEN = [("1.jpg", "dog"), ("1.jpg", "dog"), ("1.jpg", "hat"), ("2.jpg", "dog"), ("3.jpg", "pen")]


def table(header, image, label):
    """Every other column holds numbers."""
    columns = {name: [10.5 * k + row for row in range(len(SEEN))] for k, name in enumerate(header.split(","))}
    if image:
        columns[image] = [name for name, _ in SEEN]
    return pd.DataFrame(columns | {label: [name for _, name in SEEN]})


def totals(counts):
    return dict(zip(counts.words, counts.matrix.sum(axis=1), strict=True))


@pytest.mark.parametrize(
    ("header", "image", "label"),
    [
        ("image,xmin,ymin,xmax,ymax,label", "image", "label"),
        ("filename,width,height,class,xmin,ymin,xmax,ymax", "filename", "class"),
        ("ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax,IsOccluded", "ImageID", "LabelName"),
        ("label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width", "image_name", "label_name"),
        ("image_id,class_id,class_name,x_min,y_min,x_max,y_max", "image_id", "class_name"),
        ("file,category,x_center,y_center,w,h,prob", "file", "category"),
        ("photo,animal,left,top,right,bottom", "photo", "animal"),
        ("image,object,x,y", "image", "object"),
        ("image,object,bbox,area", "image", "object"),
        ("frame,x,y,w,h,name", None, "name"),
    ],
)
def test_each_box_is_one_object(tmp_path, header, image, label):
    table(header, image, label).to_csv(path := tmp_path / "boxes.csv", index=False)
    counts = read_counts(path)
    assert (totals(counts), counts.situations) == ({"dog": 3, "hat": 1, "pen": 1}, ("all",))
    if image:
        scenes = counts.photographs.counts.toarray().T.tolist()
        assert sorted(scenes) == [[0, 0, 1], [1, 0, 0], [2, 1, 0]]


def test_boxes_in_situations():
    frame = table("image,label,x,y,w,h", "image", "label").assign(scene=["park"] * 3 + ["home"] * 2)
    counts = read_counts(frame)
    assert counts.situations == ("home", "park")
    assert counts.matrix.toarray().tolist() == [[1, 2], [0, 1], [1, 0]]


def test_a_column_of_counts_beside_boxes_is_used():
    frame = table("image,label,x,y,w,h", "image", "label").assign(scene="park", count=2)
    assert totals(read_counts(frame)) == {"dog": 6, "hat": 2, "pen": 2}


def test_situations_may_be_named_like_a_box():
    frame = pd.DataFrame({"object": ["dog", "hat"], "left": 1, "right": 2, "top": 3, "bottom": 4})
    with pytest.raises(InputError, match="a box's coordinates or situations"):
        read_counts(frame)
    assert totals(read_counts(frame, layout="wide")) == {"dog": 10, "hat": 10}
    assert totals(read_counts(frame, layout="instances")) == {"dog": 1, "hat": 1}
    assert totals(read_counts(frame[["object", "left", "right"]])) == {"dog": 3, "hat": 3}
    many = frame.assign(**{f"room{k}": 1 for k in range(20)})
    assert totals(read_counts(many)) == {"dog": 30, "hat": 30}
