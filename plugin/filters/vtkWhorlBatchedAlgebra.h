/**
 * @class vtkWhorlBatchedAlgebra
 * @brief Multiplies or solves small matrices and vectors, real or complex, at every point or cell.
 */
#ifndef vtkWhorlBatchedAlgebra_h
#define vtkWhorlBatchedAlgebra_h

#include "vtkWhorlArrayAlgorithm.h"

class VTKWHORLFILTERS_EXPORT vtkWhorlBatchedAlgebra : public vtkWhorlArrayAlgorithm {
public:
  static vtkWhorlBatchedAlgebra *New();
  vtkTypeMacro(vtkWhorlBatchedAlgebra, vtkWhorlArrayAlgorithm);

  enum { MATRIX_VECTOR, MATRIX_MATRIX, SOLVE, DOT, CROSS, NORM };
  enum { AS_STORED, TRANSPOSED, ADJOINT };

  vtkSetClampMacro(Operation, int, MATRIX_VECTOR, NORM);
  vtkGetMacro(Operation, int);
  vtkSetMacro(ColumnMajor, bool);
  vtkGetMacro(ColumnMajor, bool);
  vtkSetMacro(Transpose, int);
  vtkGetMacro(Transpose, int);
  vtkSetMacro(Rows, int);
  vtkGetMacro(Rows, int);
  vtkSetMacro(Symmetric, bool);
  vtkGetMacro(Symmetric, bool);

protected:
  vtkWhorlBatchedAlgebra() = default;

  int LargestSlot() const override { return this->SharesA() ? SECOND_SLOT : FIRST_SLOT; }
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  bool SharesA() const { return this->HasTypedValues() && this->Operation != NORM; }
  struct Inputs;
  void ComputeVectors(const Inputs &in, whorl::Workspace &workspace);
  /** Returns the number of singular matrices. */
  int64_t ComputeMatrices(const Inputs &in, whorl::Workspace &workspace);

  int Operation = MATRIX_VECTOR;
  bool ColumnMajor = false;
  int Transpose = AS_STORED;
  int Rows = 0;
  bool Symmetric = false;
};

#endif
